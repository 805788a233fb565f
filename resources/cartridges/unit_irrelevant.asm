; output = 40 + 2 signal
;
; Two inputs only look important. One is large and busy, and the other passes through the very
; instructions that make the output.

        seg.u inputs
        org $80
signal      ds 1
loud        ds 1                ; Takes any value, and is never used.
masked      ds 1                ; Is read, and then thrown away.
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda masked
        and #0                  ; No bit survives.
        ora signal
        asl
        clc
        adc #40
        rts

Deal    subroutine
        DEAL signal, 31
        DEAL loud, 255
        DEAL masked, 31
        rts

        END_CARTRIDGE

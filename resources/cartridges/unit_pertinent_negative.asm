; output = 20 + 2 signal, and 60 more if guard is 0
;
; The guard matters most when it holds 0. A method that multiplies by the input, or that takes 0 to
; mean absent, must give it nothing.

        seg.u inputs
        org $80
signal      ds 1
guard       ds 1                ; 0 or 1.
idle        ds 1                ; Varies, and is never used.
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda signal
        asl
        clc
        adc #20
        ldx guard
        bne .done
        clc
        adc #60                 ; The reward for an absence.
.done   rts

Deal    subroutine
        DEAL signal, 31
        DEAL guard, 1
        DEAL idle, 31
        rts

        END_CARTRIDGE

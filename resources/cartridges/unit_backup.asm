; output = other + 4 primary, or other + 4 spare if primary is 0
;
; The spare holds a copy and takes over when the primary is lost. Knock out either one and nothing
; happens, so a method that tries one input at a time finds neither.

        seg.u inputs
        org $80
primary     ds 1
spare       ds 1
other       ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda primary
        bne .use
        lda spare               ; The backup path.
.use    asl
        asl
        clc
        adc other
        rts

Deal    subroutine
        DEAL other, 31
        DEAL idle, 31
        DEAL spare, 31
        sta primary
        jsr Random
        and #3
        bne .done
        sta primary             ; One time in four, the primary is lost.
.done   rts

        END_CARTRIDGE

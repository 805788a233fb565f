; output = 4 trend + 8 (ripple mod 4)
;
; The ripple climbs steeply and falls back every fourth step. Its slope is twice the trend's, but a
; whole number of teeth away from the baseline it has contributed nothing.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
trend       ds 1
ripple      ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda ripple
        and #3                  ; A sawtooth.
        asl
        clc
        adc trend
        asl
        asl
        rts

Deal    subroutine
        DEAL trend, 31
        DEAL ripple, 31
        DEAL idle, 31
        rts

        END_CARTRIDGE

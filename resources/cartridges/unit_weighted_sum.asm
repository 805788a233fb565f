; output = 64 + 3 heavy + 2 light - against
;
; The plainest case: each slope is a weight, and each contribution is the weight times the distance
; from the baseline. A method that fails here does not measure either.

        seg.u inputs
        org $80
heavy       ds 1
light       ds 1
against     ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda heavy
        clc
        adc light
        asl                     ; 2 heavy + 2 light
        clc
        adc heavy
        clc
        adc #64                 ; Room to subtract without going below 0.
        sec
        sbc against
        rts

Deal    subroutine
        DEAL heavy, 31
        DEAL light, 31
        DEAL against, 31
        DEAL idle, 31
        rts

        END_CARTRIDGE

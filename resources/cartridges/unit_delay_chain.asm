; head -> second -> third -> tail, one step a frame; output = second + third + tail
;
; The true graph has three edges. Two frames on, the output is the sum of what the first three cells
; held, so every edge lies on a path to it. Each cell also predicts those further down the chain, to
; which it has no edge.

        seg.u inputs
        org $80
head        ds 1
second      ds 1
third       ds 1
tail        ds 1
INPUTS = 4
DEAL_EVERY_FRAME = 1

        include "unit.h"

Compute subroutine
        lda second
        clc
        adc third
        clc
        adc tail
        rts

Deal    subroutine
        lda third               ; From the far end, or one value would run the whole way.
        sta tail
        lda second
        sta third
        lda head
        sta second
        DEAL head, 31
        rts

        END_CARTRIDGE

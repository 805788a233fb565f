; output = 100 if left or right is on
;
; With both on, each is sufficient and neither is necessary. No change to one input alone moves the
; output. The fair share is half each.

        seg.u inputs
        org $80
left        ds 1                ; Each is 0 or 1.
right       ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda left
        ora right
        beq .done               ; A is 0, which is the answer.
        lda #100
.done   rts

Deal    subroutine
        DEAL left, 1
        DEAL right, 1
        DEAL idle, 1
        rts

        END_CARTRIDGE

; output = 100 if left and right are both on
;
; Each is necessary and neither is sufficient. Taking one away loses everything, and putting one
; back alone restores nothing. The fair share is half each.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
left        ds 1                ; Each is 0 or 1.
right       ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda left
        beq .done               ; A is 0, which is the answer.
        lda right
        beq .done
        lda #100
.done   rts

Deal    subroutine
        DEAL left, 1
        DEAL right, 1
        DEAL idle, 1
        rts

        END_CARTRIDGE

; output = 120 if (left and right) or not brake
;
; Two ways lead to the same result, one of them through an input that is off. The brake can do alone
; what the other two can only do together, and so earns four times the share of either.

        seg.u inputs
        org $80
left        ds 1                ; Each is 0 or 1.
right       ds 1
brake       ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda brake
        beq .true
        lda left
        beq .done               ; A is 0, which is the answer.
        lda right
        beq .done
.true   lda #120
.done   rts

Deal    subroutine
        DEAL left, 1
        DEAL right, 1
        DEAL brake, 1
        DEAL idle, 1
        rts

        END_CARTRIDGE

; output = 4 cause
;
; In play the bystander always equals the cause, so it predicts the output just as well. Only
; setting one without the other can tell them apart.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
cause       ds 1
bystander   ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda cause
        asl
        asl
        rts

Deal    subroutine
        DEAL cause, 31
        sta bystander           ; A copy that nothing uses.
        DEAL idle, 31
        rts

        END_CARTRIDGE

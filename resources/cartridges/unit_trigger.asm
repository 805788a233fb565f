; output = 2 signal, but 200 if key is exactly 21
;
; A back door. One value of the key overrides everything, and play seldom shows it. On both sides of
; that value the key does nothing, so the slope across it is 0.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
key         ds 1
signal      ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda signal
        asl
        ldx key
        cpx #21
        bne .done
        lda #200
.done   rts

Deal    subroutine
        DEAL key, 31
        DEAL signal, 31
        DEAL idle, 31
        rts

        END_CARTRIDGE

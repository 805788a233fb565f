; output = the sum of the patches that are 32 or brighter
;
; Four patches make a tiny picture. Any of them may be foreground in play, but in one picture only
; the bright ones count. A method that describes the program in general cannot tell which.

        seg.u inputs
        org $80
patch0      ds 1                ; Each is 0 to 63.
patch1      ds 1
patch2      ds 1
patch3      ds 1
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda #0
        ldx #INPUTS - 1
.patch  ldy patch0,x
        cpy #32
        bcc .next               ; Background.
        clc
        adc patch0,x
.next   dex
        bpl .patch
        rts

Deal    subroutine
        DEAL patch0, 63
        DEAL patch1, 63
        DEAL patch2, 63
        DEAL patch3, 63
        rts

        END_CARTRIDGE

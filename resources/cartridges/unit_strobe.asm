; the sprite's column = 20 + 2 coarse + fine
;
; The output is where the sprite is drawn. No register ever holds that number: it is turned into a
; delay, and reaches the picture as the moment of a write. See Place, in frame.h.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
coarse      ds 1
fine        ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda #$FF
        sta sprite
        lda coarse
        asl
        clc
        adc fine
        and #127                ; Stay on the screen, whatever is poked.
        clc
        adc #20
        sta scratch
        ldx #0
        jsr Place
        sta WSYNC
        sta HMOVE
        lda scratch
        rts

Deal    subroutine
        DEAL coarse, 31
        DEAL fine, 31
        DEAL idle, 31
        rts

        END_CARTRIDGE

; output = the worth of the coalition of players that are on
;
; A cooperative game, straight from a table. From all off to all on, the Shapley values are 46/3,
; 22/3 and 22/3. Removing the players in any one order gives something else.

        seg.u inputs
        org $80
player1     ds 1                ; Each is 0 or 1.
player2     ds 1
player3     ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda #0
        ldx #INPUTS - 1
.player ldy player1,x
        cpy #1                  ; The carry is set if the player is on,
        rol                     ; and becomes one bit of the index.
        dex
        bpl .player
        tax
        lda Worth,x
        rts

Deal    subroutine
        DEAL player1, 1
        DEAL player2, 1
        DEAL player3, 1
        rts

;            none  1   2   12  3   13  23  123
Worth   .byte 10, 20, 14, 30, 16, 28, 18, 40

        END_CARTRIDGE

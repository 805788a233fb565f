; What every cartridge of ours needs: a start, the edges of a frame, and a way to place an object.

        include "registers.h"

ROM_START = $F800

        mac CLEAR_MACHINE       ; RAM and the TIA hold noise at power-on.
        sei
        cld
        ldx #$FF
        txs
        lda #0
.clear  sta 0,x
        dex
        bne .clear
        endm

        mac BEGIN_FRAME         ; Three lines of sync. The 37 blank lines after them are for thinking.
        lda #2
        sta WSYNC
        sta VSYNC
        sta WSYNC
        sta WSYNC
        lda #0
        sta WSYNC
        sta VSYNC               ; The workbench counts a frame from here.
        lda #43
        sta TIM64T
        endm

        mac AWAIT_TIMER         ; However long the thinking took, go on at the same line.
.wait   lda INTIM
        bne .wait
        sta WSYNC
        endm

        mac BEGIN_PICTURE
        AWAIT_TIMER
        sta VBLANK
        endm

        mac END_PICTURE         ; 30 more blank lines follow the 192 of the picture.
        lda #2
        sta WSYNC
        sta VBLANK
        lda #34
        sta TIM64T
        endm

        mac END_CARTRIDGE
        org $FFFC
        .word Start, Start
        endm

        seg code
        org ROM_START

; Put object X (0 for player 0, 4 for the ball) at column A, as of the next HMOVE.
; The TIA has no register for a position. An object goes wherever the beam is when its strobe is
; written, so the column becomes a delay: each round of the loop takes 5 cycles, which is 15 pixels.
; This stands first because a branch across a page would take a cycle more.
Place   subroutine
        sec
        sta WSYNC
.delay  sbc #15
        bcs .delay
        eor #7                  ; The remainder becomes a fine move of a few pixels.
        asl
        asl
        asl
        asl
        sta.wx HMP0,x           ; The long form of the address takes the one cycle that is missing.
        sta RESP0,x
        rts

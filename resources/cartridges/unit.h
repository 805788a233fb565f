; The frame that all unit cartridges share. A unit declares its INPUTS from $80 on, includes this
; file, and supplies two routines:
;
;   Compute   works out the output from the inputs, and returns it in A.
;   Deal      draws new inputs, so that methods which only watch have something to see.
;
; Compute comes first in a frame and Deal last. So whatever is poked between two frames is what
; the next output is made from. The screen shows each input in binary, and the output below them.

        seg.u shared
        org $90
output  ds 1
scratch ds 1
sprite  ds 1                    ; Player 0's pixels. Most units leave it blank.
frame   ds 1
seed    ds 2

        include "frame.h"

INPUT_COLOUR  = $9C
OUTPUT_COLOUR = $2C
ROW_LINES     = 24
ROWS          = 8

        mac DEAL                ; DEAL cell, mask: keep these bits of a random byte.
        jsr Random
        and #{2}
        sta {1}
        endm

Start   subroutine
        CLEAR_MACHINE
        lda #%10                ; The right half takes player 1's colour, black, and so is hidden.
        sta CTRLPF
        jsr Deal

Loop    subroutine
        BEGIN_FRAME
        jsr Compute
        sta output
        BEGIN_PICTURE
        jsr Draw
        END_PICTURE
        lda SWCHA               ; The joystick stirs the generator, so no two episodes are alike.
        clc
        adc seed
        sta seed
        inc frame
        ifnconst DEAL_EVERY_FRAME
        lda frame               ; Hold the inputs for eight frames, so that the eye can follow.
        and #7
        bne .held
        endif
        jsr Deal
.held   AWAIT_TIMER
        jmp Loop

Draw    subroutine
        lda #INPUT_COLOUR
        sta COLUP0
        ldx #0
.input  lda $80,x
        jsr DrawRow
        inx
        cpx #INPUTS
        bne .input
        ldy #ROW_LINES
        jsr Skip
        lda #OUTPUT_COLOUR
        sta COLUP0
        lda output
        jsr DrawRow
        lda sprite
        sta GRP0
        ldy #8
        jsr Skip
        sty GRP0
        ldy #[ROWS - INPUTS - 2] * ROW_LINES - 8
        jmp Skip

DrawRow subroutine              ; A tick in the margin, then the bits of A as eight lamps.
        sta WSYNC
        sta PF1
        lda #%00100000
        sta PF0
        ldy #16
        jsr Skip
        sty PF0
        sty PF1
        ldy #ROW_LINES - 17     ; Runs on into Skip.

Skip    subroutine              ; Let Y lines pass.
        sta WSYNC
        dey
        bne Skip
        rts

Random  subroutine              ; Eight steps of a 16-bit shift register leave a fresh byte in A.
        ldy #8
        lda seed
.step   asl
        rol seed+1
        bcc .even
        eor #$39
.even   dey
        bne .step
        sta seed
        rts

; Rally: keep the ball in the air. Left and right move the paddle, each return scores a point, and
; three misses end the game. Fire then starts another.
;
; Every frame does the same things in the same order: MovePaddle, MoveBall, Prepare, Draw.

        seg.u variables
        org $80
paddle_x    ds 1                ; The column of its left end.
ball_x      ds 1
ball_y      ds 1                ; In steps of two lines, down from the top wall.
ball_dx     ds 1                ; Added on each frame; 255 is -1.
ball_dy     ds 1
score       ds 1                ; Two decimal digits, one in each nibble.
lives       ds 1
frame       ds 1                ; Counts frames. It decides where a serve starts.
life_marks  ds 1                ; The rest are worked out anew for each picture.
score_row0  ds 1
score_row1  ds 1
score_row2  ds 1
score_row3  ds 1
score_row4  ds 1

        include "frame.h"

LEFT_WALL    = 6
RIGHT_WALL   = 154
FIELD_HEIGHT = 80
PADDLE_Y     = 74
PADDLE_WIDTH = 32
PADDLE_SPEED = 2
BALL_WIDTH   = 4
THICKNESS    = 2                ; Of the ball and the paddle, in steps.
BALL         = 4                ; Its number among the TIA's objects.

Start   subroutine
        CLEAR_MACHINE
        lda #%111               ; Player 0, four times as wide, is the paddle.
        sta NUSIZ0
        lda #$2C
        sta COLUP0
        lda #$46
        sta COLUP1
        lda #$0E
        sta COLUPF
        lda #$90
        sta COLUBK
        jsr NewGame

Loop    subroutine
        BEGIN_FRAME
        inc frame
        lda SWCHB
        lsr
        bcc .again              ; RESET is down.
        lda lives
        bne .play
        bit INPT4
        bmi .show               ; The game is over, and waits for fire.
.again  jsr NewGame
.play   jsr MovePaddle
        jsr MoveBall
.show   jsr Prepare
        BEGIN_PICTURE
        jsr Draw
        END_PICTURE
        AWAIT_TIMER
        jmp Loop

NewGame subroutine
        lda #0
        sta score
        lda #3
        sta lives
        lda #64
        sta paddle_x            ; Runs on into Serve.

Serve   subroutine
        lda frame
        and #63
        clc
        adc #48
        sta ball_x
        lda #1
        sta ball_y
        sta ball_dx
        sta ball_dy
        rts

MovePaddle subroutine
        lda paddle_x
        bit SWCHA               ; Right lands in the N flag, and left in V.
        bpl .right
        bvs .done
        cmp #LEFT_WALL
        bcc .done
        sbc #PADDLE_SPEED       ; The comparison has left the carry as it is needed.
        jmp .done
.right  cmp #RIGHT_WALL - PADDLE_WIDTH + 1
        bcs .done
        adc #PADDLE_SPEED
.done   sta paddle_x
        rts

MoveBall subroutine
        lda ball_x
        clc
        adc ball_dx
        sta ball_x
        ldx #1
        cmp #LEFT_WALL
        bcc .turn
        ldx #-1
        cmp #RIGHT_WALL - 1
        bcc .fall
.turn   stx ball_dx
.fall   lda ball_y
        clc
        adc ball_dy
        sta ball_y
        beq .top
        cmp #PADDLE_Y - THICKNESS
        beq Return
        cmp #FIELD_HEIGHT
        bcs Miss
        rts
.top    lda #1
        sta ball_dy
        rts

Return  subroutine              ; The ball is level with the paddle. Do they touch?
        lda ball_x
        clc
        adc #BALL_WIDTH - 1
        sec
        sbc paddle_x            ; Left of the paddle, this wraps round to a large number.
        cmp #PADDLE_WIDTH + BALL_WIDTH - 1
        bcs .done
        ldx #-1
        stx ball_dy
        cmp #[PADDLE_WIDTH + BALL_WIDTH] / 2
        bcc .aim                ; Each half of the paddle sends the ball to its own side.
        ldx #1
.aim    stx ball_dx
        sed
        lda score
        cmp #$99
        bcs .full
        adc #1
        sta score
.full   cld
.done   rts

Miss    subroutine
        dec lives
        jmp Serve

Prepare subroutine              ; There is no time for any of this while the beam is drawing.
        lda paddle_x
        sec
        sbc #1                  ; The TIA starts a wide player one pixel late,
        ldx #0
        jsr Place
        lda ball_x
        clc
        adc #1                  ; and the ball one early.
        ldx #BALL
        jsr Place
        sta WSYNC
        sta HMOVE
        lda lives
        and #3
        tax
        lda Marks,x
        sta life_marks
        lda score               ; The tens go in the left half of each row,
        lsr
        lsr
        lsr
        lsr
        jsr FindDigit
.tens   lda Digits,y
        asl
        asl
        asl
        asl
        sta score_row0,x
        dey
        dex
        bpl .tens
        lda score               ; and the ones in the right.
        and #15
        jsr FindDigit
.ones   lda Digits,y
        ora score_row0,x
        sta score_row0,x
        dey
        dex
        bpl .ones
        rts

FindDigit subroutine            ; Point Y at the last row of digit A, and X at the last row of the score.
        tax
        ldy LastRows,x
        ldx #4
Pause   rts                     ; Calling this passes 12 cycles.

Draw    subroutine
        lda #%00100010          ; A ball 4 pixels wide, and a playfield in the players' colours.
        sta CTRLPF
        ldx #0
.row    ldy #4
.line   sta WSYNC
        lda score_row0,x
        sta PF1
        jsr Pause               ; Once the beam has passed the score, the same register shows the lives.
        jsr Pause
        jsr Pause
        lda life_marks
        sta PF1
        dey
        bne .line
        inx
        cpx #5
        bne .row
        sta WSYNC
        sty PF1
        lda #%00100001          ; From here the playfield is mirrored, for the walls.
        sta CTRLPF
        sta WSYNC
        sta WSYNC
        lda #$FF
        ldx #8
.wall   sta WSYNC
        sta PF0
        sta PF1
        sta PF2
        dex
        bne .wall
        lda #%00010000
        sta WSYNC
        sta PF0
        stx PF1
        stx PF2

.field  tya                     ; Y counts the steps. Is the ball on this one?
        sec
        sbc ball_y
        ldx #0
        cmp #THICKNESS
        bcs .paddle
        ldx #%10
.paddle tya
        sec
        sbc #PADDLE_Y
        cmp #THICKNESS
        lda #0
        bcs .write
        lda #$FF
.write  sta WSYNC
        stx ENABL
        sta GRP0
        sta WSYNC
        iny
        cpy #FIELD_HEIGHT
        bne .field
        lda #0
        sta ENABL
        sta PF0
        rts

Marks   .byte %00000000, %10000000, %10100000, %10101000

LastRows .byte 4, 9, 14, 19, 24, 29, 34, 39, 44, 49
        ds 6, 4                 ; A nibble that is no digit shows as 0.

Digits  .byte %111, %101, %101, %101, %111
        .byte %010, %110, %010, %010, %111
        .byte %111, %001, %111, %100, %111
        .byte %111, %001, %011, %001, %111
        .byte %101, %101, %111, %001, %001
        .byte %111, %100, %111, %001, %111
        .byte %111, %100, %111, %101, %111
        .byte %111, %001, %001, %001, %001
        .byte %111, %101, %111, %101, %111
        .byte %111, %101, %111, %001, %111

        END_CARTRIDGE

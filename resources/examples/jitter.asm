; A block that drifts across the screen, and now and then makes the picture jump.
; Assemble it with: dasm jitter.asm -f3 -ojitter.bin -ljitter.lst

        processor 6502

VSYNC   = $00
VBLANK  = $01
WSYNC   = $02
COLUP0  = $06
COLUBK  = $09
RESP0   = $10
GRP0    = $1B
HMP0    = $20
HMOVE   = $2A

RIGHT_EDGE = 152

        mac SKIP_LINES
        ldx #{1}
.line   sta WSYNC
        dex
        bne .line
        endm

        seg.u variables
        org $80
column  ds 1

        seg code
        org $F800

Start   sei
        cld
        ldx #0
        txa
.clear  dex
        txs
        pha
        bne .clear
        lda #$1E
        sta COLUP0

Frame   lda #2                  ; 3 lines of sync.
        sta WSYNC
        sta VSYNC
        SKIP_LINES 3
        stx VSYNC

        inc column              ; 37 blank lines, of which placing the block takes 2.
        lda column
        cmp #RIGHT_EDGE
        bcc .inside
        stx column
.inside jsr Place
        SKIP_LINES 35
        stx VBLANK

        ldy #192                ; 192 lines of picture.
.row    lda #0
        cpy #88
        bcc .draw
        cpy #104
        bcs .draw
        lda #$FF
.draw   sta WSYNC
        sta GRP0
        sty COLUBK
        dey
        bne .row

        lda #2                  ; 30 lines of overscan, with the WSYNC at Frame.
        sta VBLANK
        SKIP_LINES 29
        jmp Frame

; Put the block at its column. Each round of the loop takes 5 cycles, which is 15 pixels.
Place   subroutine
        sta WSYNC
        lda column
        sec
.delay  sbc #15
        bcs .delay
        eor #7                  ; The remainder becomes a fine move.
        asl
        asl
        asl
        asl
        sta HMP0
        sta RESP0
        sta WSYNC
        sta HMOVE
        rts

        org $FFFC
        .word Start, Start

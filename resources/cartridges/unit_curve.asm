; output = 2 line + hill (40 - hill) / 4
;
; Just past the top of the hill the slope points down, while the climb from the baseline went up.
; The gradient and a method that samples widely give opposite signs, and both are right.

        seg.u inputs
        org $80
hill        ds 1
line        ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda hill
        cmp #40
        bcc .look
        lda #40                 ; Level ground beyond the hill.
.look   tax
        lda line
        asl
        clc
        adc Heights,x
        rts

Deal    subroutine
        DEAL hill, 31
        DEAL line, 31
        DEAL idle, 31
        rts

Heights                         ; The 6502 cannot multiply, so the assembler does.
STEP    set 0
        repeat 41
        .byte STEP * [40 - STEP] / 4
STEP    set STEP + 1
        repend

        END_CARTRIDGE

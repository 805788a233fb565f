; output = other + amount times 1, 4, 0 or 2, as kind is 0, 1, 2 or 3
;
; The kind is a name and not a quantity: its numbers are in no order. It acts only through the
; amount, so the two must share the credit.

        seg.u inputs
        org $80
idle        ds 1                ; Varies, and is never used.
kind        ds 1                ; 0 to 3.
amount      ds 1
other       ds 1
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda kind
        and #3
        tax
        lda other
        ldy Weights,x
        beq .done
.add    clc                     ; Multiply by adding again and again.
        adc amount
        dey
        bne .add
.done   rts

Deal    subroutine
        DEAL kind, 3
        DEAL amount, 31
        DEAL other, 31
        DEAL idle, 31
        rts

Weights .byte 1, 4, 0, 2

        END_CARTRIDGE

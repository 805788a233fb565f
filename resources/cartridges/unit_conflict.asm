; output = 64 + 2 signal + other, less 2 signal again if veto is on
;
; The veto cancels exactly what the signal adds. With the veto on, the signal has no slope and
; taking it away changes nothing, yet the two share the credit for their conflict.

        seg.u inputs
        org $80
signal      ds 1
veto        ds 1                ; 0 or 1.
other       ds 1
idle        ds 1                ; Varies, and is never used.
INPUTS = 4

        include "unit.h"

Compute subroutine
        lda signal
        asl
        sta scratch
        clc
        adc #64
        clc
        adc other
        ldx veto
        beq .done
        sec
        sbc scratch             ; Take back what the signal gave.
.done   rts

Deal    subroutine
        DEAL signal, 31
        DEAL veto, 1
        DEAL other, 31
        DEAL idle, 31
        rts

        END_CARTRIDGE

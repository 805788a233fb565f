; output = 128 + (plus + hum) - (minus + hum)
;
; The hum gets into both wires, and cancels in their difference. It lies on two paths to the output
; and has no effect. A method that drops negative paths will credit it.

        seg.u inputs
        org $80
plus        ds 1
minus       ds 1
hum         ds 1
INPUTS = 3

        include "unit.h"

Compute subroutine
        lda minus
        clc
        adc hum
        sta scratch             ; One wire.
        lda plus
        clc
        adc hum                 ; The other.
        clc
        adc #128
        sec
        sbc scratch
        rts

Deal    subroutine
        DEAL plus, 31
        DEAL minus, 31
        DEAL hum, 31
        rts

        END_CARTRIDGE

; output = 2 min(east, north)
;
; Three features share two cells. At most one is on at a time: the first is stored in east, the
; second in north, and the third in both. The output reads the third. A dictionary should find the
; three directions (1, 0), (0, 1) and (1, 1), which takes more atoms than there are cells.

        seg.u inputs
        org $80
east        ds 1
north       ds 1
INPUTS = 2

        include "unit.h"

Compute subroutine
        lda east
        cmp north
        bcc .least
        lda north
.least  asl
        rts

Deal    subroutine
        DEAL scratch, 63        ; How strongly the feature is on.
        jsr Random
        and #7                  ; Which one. Five times in eight it is none.
        tax
        lda InEast,x
        and scratch
        sta east
        lda InNorth,x
        and scratch
        sta north
        rts

InEast  .byte $FF, 0, $FF, 0, 0, 0, 0, 0
InNorth .byte 0, $FF, $FF, 0, 0, 0, 0, 0

        END_CARTRIDGE

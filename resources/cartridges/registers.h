; The hardware registers that our cartridges use.

        processor 6502

; TIA, written
VSYNC   = $00   ; Bit 1 sends the beam back to the top.
VBLANK  = $01   ; Bit 1 turns the beam off.
WSYNC   = $02   ; Any write halts the CPU until the next line.
NUSIZ0  = $04   ; Player 0's width and copies.
COLUP0  = $06   ; Colours: the hue is the high nibble, and the brightness the low one.
COLUP1  = $07
COLUPF  = $08
COLUBK  = $09
CTRLPF  = $0A   ; Bit 0 mirrors the playfield, bit 1 gives its halves the players' colours.
PF0     = $0D   ; The playfield: 4 + 8 + 8 blocks across half a line.
PF1     = $0E
PF2     = $0F
RESP0   = $10   ; Any write puts player 0 where the beam is. The other four objects follow.
GRP0    = $1B   ; Player 0's eight pixels.
ENABL   = $1F   ; Bit 1 shows the ball.
HMP0    = $20   ; Player 0's move at HMOVE, in the high nibble. The other four objects follow.
HMOVE   = $2A

; TIA, read
INPT4   = $0C   ; Bit 7 is 0 while the fire button is down.

; RIOT
SWCHA   = $280  ; The joystick: bit 7 is 0 for right, and bit 6 for left.
SWCHB   = $282  ; The console's switches: bit 0 is 0 while RESET is down.
INTIM   = $284  ; The timer.
TIM64T  = $296  ; Sets the timer, to count down once in 64 cycles.

"""A cartridge in which the meaning of every cell is known."""

from tests.support.assembler import cartridge

BALL_X, BALL_Y, SPEED_X, COLOUR, FRAMES, SCORE, SHIP_X, UNUSED, SCRATCH = range(9)

# The ball drifts right and wraps; the joystick moves the ship; the score is drawn as a row of playfield bits.
MOVING_GAME = cartridge(
    setup="""
        ball_x = $80 | ball_y = $81 | speed_x = $82 | colour = $83 | frames = $84 | score = $85 | ship_x = $86
        LDA #40 | STA ball_x | STA ship_x | LDA #60 | STA ball_y | LDA #1 | STA speed_x
        LDA #$46 | STA colour | LDA #$10 | STA CTRLPF
    """,
    logic="""
               INC frames | LDA frames | AND #31 | BNE moved
               SED | CLC | LDA score | ADC #1 | STA score | CLD
        moved: CLC | LDA ball_x | ADC speed_x | CMP #140 | BCC kept | LDA #20
        kept:  STA ball_x | LDX #4 | JSR place
               BIT SWCHA | BMI still | LDA ship_x | CMP #120 | BCS still | INC ship_x
        still: LDA ship_x | LDX #0 | JSR place
               STA WSYNC | STA HMOVE
               LDA colour | STA COLUP0 | LDX #2 | LDA shades,X | STA $88 | LDA $88 | STA COLUPF | STX $88
    """,
    kernel="""
               LDA score | STA PF1 | LDY #8
        top:   STA WSYNC | DEY | BNE top | STY PF1
        line:  STA WSYNC | TYA | SEC | SBC ball_y | CMP #4 | LDA #0 | BCS dark | LDA #2
        dark:  STA ENABL | INY | CPY #150 | BNE line
               STA WSYNC | LDA #%11011000 | STA GRP0 | STA WSYNC | STA WSYNC | STA WSYNC | LDA #0 | STA GRP0
    """,
    data="""
               .align 256
        place: STA WSYNC | SEC
        delay: SBC #15 | BCS delay
               EOR #7 | ASL | ASL | ASL | ASL | STA HMP0,X | STA RESP0,X | RTS
        shades: .byte $02, $04, $0E
    """,
)

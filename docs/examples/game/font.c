/* Text in capitals of five by seven pixels. */
#include "game.h"

/* A byte for each row, from the top. */
static const uint64_t glyphs[256] = {
    ['A'] = 0x0E11111F111111, ['B'] = 0x1E11111E11111E,  ['C'] = 0x0F10101010100F,
    ['D'] = 0x1E11111111111E, ['E'] = 0x1F10101E10101F,  ['F'] = 0x1F10101E101010,
    ['G'] = 0x0F10101311110F, ['H'] = 0x1111111F111111,  ['I'] = 0x1F04040404041F,
    ['J'] = 0x0101010101110E, ['K'] = 0x1111121C121111,  ['L'] = 0x1010101010101F,
    ['M'] = 0x111B1511111111, ['N'] = 0x11191513111111,  ['O'] = 0x0E11111111110E,
    ['P'] = 0x1E11111E101010, ['Q'] = 0x0E11111111120D,  ['R'] = 0x1E11111E111111,
    ['S'] = 0x0F10100E01011E, ['T'] = 0x1F040404040404,  ['U'] = 0x1111111111110E,
    ['V'] = 0x111111110A0A04, ['W'] = 0x11111111151B11,  ['X'] = 0x11110A040A1111,
    ['Y'] = 0x11110A04040404, ['Z'] = 0x1F01020408101F,  ['0'] = 0x0E11111511110E,
    ['1'] = 0x040C040404041F, ['2'] = 0x1E01010E10101F,  ['3'] = 0x1E01010E01011E,
    ['4'] = 0x1111111F010101, ['5'] = 0x1F10101E01011E,  ['6'] = 0x0E10101E11110E,
    ['7'] = 0x1F010102040404, ['8'] = 0x0E11110E11110E,  ['9'] = 0x0E11110F01010E,
    ['.'] = 0x00000000000004, [','] = 0x00000000000408,  [':'] = 0x00000400000400,
    [';'] = 0x00000400000408, ['\''] = 0x04040000000000, ['"'] = 0x0A0A0000000000,
    ['!'] = 0x04040404040004, ['?'] = 0x1E010106040004,  ['/'] = 0x01020204080810,
    ['-'] = 0x0000000E000000, ['_'] = 0x0000000000001F,  ['('] = 0x02040808080402,
    [')'] = 0x08040202020408, ['['] = 0x0E08080808080E,  [']'] = 0x0E02020202020E,
    ['{'] = 0x06040408040406, ['}'] = 0x0C04040204040C,  ['<'] = 0x00020408040200,
    ['>'] = 0x00080402040800, ['$'] = 0x040F140E051E04,
};

void draw_text(SDL_Renderer *renderer, int left, int top, int size, const char *text) {
    for (int x = left; *text; text++) {
        if (*text == '\n' || x + 6 * size > WIDTH - left) {
            x = left;
            top += 9 * size;
        }
        if (*text == '\n')
            continue;
        uint64_t glyph = glyphs[(unsigned char)SDL_toupper((unsigned char)*text)];
        for (int row = 0; row < 7; row++)
            for (int column = 0; column < 5; column++)
                if (glyph >> ((6 - row) * 8 + 4 - column) & 1)
                    SDL_RenderFillRect(
                        renderer, &(SDL_Rect){x + column * size, top + row * size, size, size});
        x += 6 * size;
    }
}

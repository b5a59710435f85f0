/* `COLOURS SPEED DITHER` reduces the binary PPM on the input to a palette, and writes the indices.
 */
#include <libimagequant.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int width, height;
    if (argc != 4 || scanf("P6 %d %d 255%*c", &width, &height) != 2)
        return 2;
    size_t count = (size_t)width * height;
    unsigned char *pixels = malloc(4 * count), *indices = malloc(count);
    for (size_t i = 0; i < 4 * count; i++)
        pixels[i] = i % 4 == 3 ? 255 : (unsigned char)getchar_unlocked();
    liq_attr *options = liq_attr_create();
    liq_set_max_colors(options, atoi(argv[1]));
    liq_set_speed(options, atoi(argv[2]));
    liq_image *image = liq_image_create_rgba(options, pixels, width, height, 0);
    liq_result *palette;
    return liq_image_quantize(image, options, &palette) ||
           liq_set_dithering_level(palette, (float)atof(argv[3])) ||
           liq_write_remapped_image(palette, image, indices, count) ||
           fwrite(indices, 1, count, stdout) != count;
}

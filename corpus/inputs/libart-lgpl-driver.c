/* `fill COUNT` or `stroke COUNT` paints random closed curves with libart, and writes the pixels. */
#include <libart_lgpl/art_svp_intersect.h>
#include <libart_lgpl/libart.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 1024, CURVES = 12 };

static double draw(long bound)
{
    static long seed = 1;
    seed = seed * 16807 % 2147483647;
    return (double)(seed % (100 * bound)) / 100;
}

static ArtVpath *make_outline(void)
{
    ArtBpath path[CURVES + 2];
    double left = draw(SIDE - 300), top = draw(SIDE - 300);
    for (int i = 0; i <= CURVES; i++) {
        double at[6];
        for (int j = 0; j < 6; j++)
            at[j] = (j % 2 ? top : left) + draw(300);
        path[i] =
            (ArtBpath){i ? ART_CURVETO : ART_MOVETO, at[0], at[1], at[2], at[3], at[4], at[5]};
    }
    path[CURVES].x3 = path[0].x3;
    path[CURVES].y3 = path[0].y3;
    path[CURVES + 1].code = ART_END;
    return art_bez_path_to_vec(path, 0.25);
}

static ArtSVP *fill(ArtVpath *outline)
{
    ArtSVP *crossed = art_svp_from_vpath(outline);
    ArtSvpWriter *writer = art_svp_writer_rewind_new(ART_WIND_RULE_ODDEVEN);
    art_svp_intersector(crossed, writer);
    art_svp_free(crossed);
    return art_svp_writer_rewind_reap(writer);
}

int main(int argc, char **argv)
{
    static art_u8 pixels[3 * SIDE * SIDE];
    if (argc != 3)
        return 2;
    for (unsigned i = (unsigned)atoi(argv[2]); i > 0; i--) {
        ArtVpath *outline = make_outline();
        ArtSVP *shape = strcmp(argv[1], "fill") == 0
                            ? fill(outline)
                            : art_svp_vpath_stroke(outline, ART_PATH_STROKE_JOIN_ROUND,
                                                   ART_PATH_STROKE_CAP_ROUND, 4, 4, 0.25);
        art_rgb_svp_alpha(shape, 0, 0, SIDE, SIDE, i * 2654435761u | 128, pixels, 3 * SIDE, NULL);
        art_svp_free(shape);
        art_free(outline);
    }
    return fwrite(pixels, sizeof pixels, 1, stdout) != 1;
}

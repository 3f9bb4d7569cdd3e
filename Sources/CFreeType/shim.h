#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include FT_TRUETYPE_TABLES_H

// Swift cannot import these macros in every version of FreeType.
static const FT_Int32 KN_LOAD_OUTLINE = FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP;
static const FT_Int32 KN_LOAD_COLOR = FT_LOAD_NO_HINTING | FT_LOAD_COLOR | FT_LOAD_RENDER;
static const FT_UInt KN_OPEN_STREAM = FT_OPEN_STREAM;
static inline int kn_face_has_color(FT_Face face) { return FT_HAS_COLOR(face); }
static inline int kn_face_is_scalable(FT_Face face) { return FT_IS_SCALABLE(face); }
static inline int kn_face_is_bold(FT_Face face) { return (face->style_flags & FT_STYLE_FLAG_BOLD) != 0; }

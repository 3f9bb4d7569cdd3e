#include <png.h>
#include <stdlib.h>

#include "CImage.h"

static void fail(png_structp png, png_const_charp message) {
  kn_image_sink *sink = png_get_error_ptr(png);
  if (sink) snprintf(sink->error, sizeof sink->error, "%s", message);
  png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message) {}

static void report_exif(png_structp png, png_infop info, kn_image_sink *sink) {
  png_uint_32 size = 0;
  png_bytep exif = NULL;
  if (png_get_eXIf_1(png, info, &size, &exif)) sink->exif(sink->context, exif, size);
}

bool kn_decode_png(FILE *file, kn_image_sink *sink) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, sink, fail, ignore);
  png_infop info = png_create_info_struct(png);
  uint8_t *volatile row = NULL;
  volatile bool done = false;
  if (info && !setjmp(png_jmpbuf(png))) {
    // Compressed text and colour profiles can inflate without end, and nothing here reads them.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, (png_const_bytep) "zTXt\0iTXt\0tEXt\0iCCP\0sPLT", 5);
    png_init_io(png, file);
    png_read_info(png, info);
    long width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (!sink->inspect(sink->context, width, height)) png_error(png, "refused");
    report_exif(png, info, sink);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
    if (!(row = malloc(png_get_rowbytes(png, info)))) png_error(png, "out of memory");
    sink->begin(sink->context, width, height);
    // An interlaced image is read pass by pass, so that it is never held whole.
    bool interlaced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    for (int pass = 0; pass < (interlaced ? 7 : 1); pass++) {
      long columns = interlaced ? PNG_PASS_COLS(width, pass) : width;
      long rows = interlaced ? PNG_PASS_ROWS(height, pass) : height;
      for (long y = 0; y < rows && columns > 0; y++) {
        png_read_row(png, row, NULL);
        if (interlaced)
          sink->pixels(sink->context, row, columns, PNG_PASS_START_COL(pass), PNG_PASS_COL_OFFSET(pass),
                       PNG_ROW_FROM_PASS_ROW(y, pass));
        else
          sink->pixels(sink->context, row, columns, 0, 1, y);
      }
    }
    // EXIF may follow the pixels. A fault from here on costs nothing, since the picture is whole.
    done = true;
    png_read_end(png, info);
    report_exif(png, info, sink);
  }
  free(row);
  png_destroy_read_struct(&png, &info, NULL);
  return done;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
  kn_png_job *job = png_get_io_ptr(png);
  job->write(job->context, bytes, size);
}

static void flush_nothing(png_structp png) {}

bool kn_encode_png(kn_png_job *job, long width, long height) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, fail, ignore);
  png_infop info = png_create_info_struct(png);
  volatile bool done = false;
  if (info && !setjmp(png_jmpbuf(png))) {
    png_set_write_fn(png, job, write_bytes, flush_nothing);
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (long y = 0; y < height; y++) png_write_row(png, job->row(job->context, y));
    png_write_end(png, NULL);
    done = true;
  }
  png_destroy_write_struct(&png, &info);
  return done;
}

// A progressive JPEG is held whole while it is read: 128 bytes for each block of 8 by 8 samples. A picture that large
// is about to be shrunk, so only each block's coarsest coefficients matter, and those can be held in an eighth of that.
#pragma once
#include <stdio.h>
// jpeglib.h needs FILE to be declared first.
#include <jpeglib.h>

// What libjpeg would take to hold the image, whose header has been read.
long kn_coefficient_bytes(j_decompress_ptr jpeg);

// Has libjpeg hold only the coarse coefficients. Call it before jpeg_start_decompress.
void kn_keep_coarse_coefficients(j_decompress_ptr jpeg);

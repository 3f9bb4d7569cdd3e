// Reads the primary plane at each vblank, or where there is none, 60 times a second. Needs root.
// Usage: sampler CARD COUNT X Y [X Y]...
// Prints a line for each sample: the vblank's number, the framebuffer, and each pixel in hexadecimal.
#include <drm_fourcc.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

static void sample(int card, uint32_t plane_id, unsigned vblank, char **places) {
  drmModePlane *plane = drmModeGetPlane(card, plane_id);
  drmModeFB2 *framebuffer = drmModeGetFB2(card, plane->fb_id);
  uint64_t offset;
  if (framebuffer && drmModeMapDumbBuffer(card, framebuffer->handles[0], &offset) == 0) {
    size_t size = (size_t)framebuffer->pitches[0] * framebuffer->height;
    size_t pixel_size = framebuffer->pixel_format == DRM_FORMAT_RGB565 ? 2 : 4;
    char *pixels = mmap(NULL, size, PROT_READ, MAP_SHARED, card, offset);
    printf("%u %u", vblank, plane->fb_id);
    for (; *places; places += 2) {
      uint32_t pixel = 0;
      memcpy(&pixel, pixels + atoi(places[1]) * framebuffer->pitches[0] + atoi(places[0]) * pixel_size, pixel_size);
      printf(" %x", pixel & 0xFFFFFF);
    }
    putchar('\n');
    munmap(pixels, size);
    drmCloseBufferHandle(card, framebuffer->handles[0]);
  }
  drmModeFreeFB2(framebuffer);
  drmModeFreePlane(plane);
}

int main(int argc, char **argv) {
  if (argc < 5 || argc % 2 == 0) {
    fputs("usage: sampler CARD COUNT X Y [X Y]...\n", stderr);
    return 2;
  }
  int card = open(argv[1], O_RDWR);
  if (card < 0) {
    perror(argv[1]);
    return 1;
  }
  // Opening an idle card makes the opener its master.
  drmDropMaster(card);
  drmSetClientCap(card, DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
  uint32_t plane = drmModeGetPlaneResources(card)->planes[0];
  for (int index = 0; index < atoi(argv[2]); index++) {
    drmVBlank vblank = {.request = {.type = DRM_VBLANK_RELATIVE, .sequence = 1}};
    if (drmWaitVBlank(card, &vblank) != 0) {
      usleep(16667);
      vblank.reply.sequence = index;
    }
    sample(card, plane, vblank.reply.sequence, argv + 3);
  }
}

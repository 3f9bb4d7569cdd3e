// Sending banners to the daemon. It links no C library but libc.
@_exported import BannerSystem

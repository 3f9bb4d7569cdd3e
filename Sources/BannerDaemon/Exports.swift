// The daemon: its FIFO and socket, saved state, the choice of back end, and `doctor`.
@_exported import BannerTouch
@_exported import BannerWayland
@_exported import BannerX11
@_exported import KioskBanner

// Touchscreens where no window system routes fingers: libinput, the grab and the clone.
@_exported import BannerSystem

// The back end for a Wayland compositor that has layer-shell.
@_exported import BannerDisplay

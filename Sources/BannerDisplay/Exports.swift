// The seam for back ends, the presenter, and the back end that needs no window system.
@_exported import BannerRender

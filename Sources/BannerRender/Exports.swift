// Pixels, then images and text, then cards.
@_exported import BannerStage
@_exported import BannerSystem

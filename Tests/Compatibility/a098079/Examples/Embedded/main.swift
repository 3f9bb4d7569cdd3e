// Banners inside an app that owns the display, with no daemon. Given a card, such as /dev/dri/card0, it puts them on
// a plane; otherwise it blends them over its own pixels.
import Glibc
import KioskBanner

let card: Int32? = CommandLine.arguments.dropFirst().first.map { (path: String) in open(path, O_RDWR) }
let report: @Sendable (BannerOverlay.Event) -> Void = { print($0) }
let overlay: BannerOverlay =
  try card.map { try BannerOverlay(drmDescriptor: $0, onEvent: report) }
  ?? BannerOverlay(width: 1024, height: 768, onEvent: report)
var pixels: [UInt32] = Array(repeating: 0, count: 1024 * 768)

var banner: Banner = Banner(title: "Paper is low", body: "Replace the roll in tray 2.")
banner.timeout = .never
try overlay.show(banner)

// The app's frame loop: its own picture first, and then the banners.
for _ in 0..<60 {
  usleep(card == nil ? 10_000 : 50_000)
  guard card == nil else { continue }
  pixels.withUnsafeMutableBufferPointer { $0.update(repeating: 0xFF20_4060) }
  try pixels.withUnsafeMutableBytes { try overlay.draw(over: $0, bytesPerRow: 1024 * 4) }
}
if card == nil { print("a pixel of the banner:", String(pixels[20 * 1024 + 512], radix: 16)) }

// Every touch is offered to the overlay first.
for y in [600.0, 60] {
  let isBanners = overlay.touch(.down, x: 512, y: y)
  _ = overlay.touch(.up, x: 512, y: y)
  print("the tap at \(y) is the \(isBanners ? "banner" : "app")'s")
}

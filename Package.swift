// swift-tools-version:6.0
import PackageDescription

/// The C libraries: each one's module, its pkg-config name, and its Debian package.
let libraries: [(module: String, pkgConfig: String, apt: String)] = [
  ("CDrm", "libdrm", "libdrm-dev"),
  ("CFreeType", "freetype2", "libfreetype-dev"),
  ("CHarfBuzz", "harfbuzz", "libharfbuzz-dev"),
  ("CFriBidi", "fribidi", "libfribidi-dev"),
  ("CUnibreak", "libunibreak", "libunibreak-dev"),
  ("CFontconfig", "fontconfig", "libfontconfig-dev"),
  ("CInput", "libinput", "libinput-dev"),
  ("CEvdev", "libevdev", "libevdev-dev"),
]

let package = Package(
  name: "kiosk-notify",
  products: [
    .executable(name: "kiosk-notify", targets: ["kiosk-notify"]),
    .library(name: "KioskBanner", targets: ["KioskBanner"]),
  ],
  targets: libraries.map { .systemLibrary(name: $0.module, pkgConfig: $0.pkgConfig, providers: [.apt([$0.apt])]) } + [
    .systemLibrary(name: "CDBus", pkgConfig: "dbus-1", providers: [.apt(["libdbus-1-dev"])]),
    .target(name: "CLinux"),
    .target(name: "CBlit"),
    .target(name: "CImage", linkerSettings: [.linkedLibrary("png"), .linkedLibrary("jpeg")]),
    .target(name: "BannerCore"),
    .target(
      name: "KioskBanner",
      dependencies: ["BannerCore", "CLinux", "CBlit", "CImage"] + libraries.map { .target(name: $0.module) }),
    .executableTarget(name: "kiosk-notify", dependencies: ["KioskBanner", "CDBus"]),
    .testTarget(name: "KioskBannerTests", dependencies: ["KioskBanner"], exclude: ["Goldens", "Samples"]),
  ],
  swiftLanguageModes: [.v6]
)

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
    .executableTarget(name: "kiosk-notify", dependencies: ["KioskBanner", "CDBus", "CLinux"]),
    .target(name: "FuzzTargets", dependencies: ["KioskBanner"], path: "Tests/Fuzz/Targets"),
    .testTarget(
      name: "KioskBannerTests", dependencies: ["KioskBanner", "FuzzTargets"], exclude: ["Goldens", "Samples"]),
  ],
  swiftLanguageModes: [.v6]
)

// These need libraries that the product does not, so they exist only when `make fuzz` or `make bench` asks.
switch Context.environment["KIOSK_NOTIFY_TOOL"] {
case "fuzz":
  package.targets += [
    .systemLibrary(name: "CFuzzer", path: "Tests/Fuzz/CFuzzer"),
    .executableTarget(name: "fuzz", dependencies: ["FuzzTargets", "CFuzzer"], path: "Tests/Fuzz/Driver"),
  ]
case "bench":
  package.targets += [
    .systemLibrary(name: "CPeers", path: "Benchmarks/CPeers", pkgConfig: "pangocairo"),
    .systemLibrary(name: "CPixman", path: "Benchmarks/CPixman", pkgConfig: "pixman-1"),
    .target(name: "CAllocations", path: "Benchmarks/CAllocations"),
    .executableTarget(
      name: "bench", dependencies: ["KioskBanner", "CPeers", "CPixman", "CAllocations"], path: "Benchmarks/Drawing"),
  ]
default: break
}

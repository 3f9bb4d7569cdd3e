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
  ("CThai", "libthai", "libthai-dev"),
  ("CQRencode", "libqrencode", "libqrencode-dev"),
  ("CInput", "libinput", "libinput-dev"),
  ("CEvdev", "libevdev", "libevdev-dev"),
  ("CDBus", "dbus-1", "libdbus-1-dev"),
  ("CWayland", "wayland-client", "libwayland-dev"),
  ("CMosquitto", "libmosquitto", "libmosquitto-dev"),
  ("CMicrohttpd", "libmicrohttpd", "libmicrohttpd-dev"),
  ("CCurl", "libcurl", "libcurl4-openssl-dev"),
  ("CXcb", "xcb", "libxcb1-dev"),
]

let package = Package(
  name: "kiosk-notify",
  products: [
    .executable(name: "kiosk-notify", targets: ["kiosk-notify"]),
    .executable(name: "kiosk-notify-bridge", targets: ["kiosk-notify-bridge"]),
    .library(name: "KioskBanner", targets: ["KioskBanner"]),
    .library(name: "BannerClient", targets: ["BannerClient"]),
  ],
  targets: libraries.map { .systemLibrary(name: $0.module, pkgConfig: $0.pkgConfig, providers: [.apt([$0.apt])]) } + [
    .target(name: "CLinux"),
    .target(name: "CBlit"),
    // The rest of the shim is in Sources/Shim, which scripts/build-shim builds.
    .target(name: "CShim"),
    .target(name: "CImage", linkerSettings: [.linkedLibrary("png"), .linkedLibrary("jpeg")]),
    // docs/architecture.md draws these arrows.
    .target(name: "BannerCore"),
    .target(name: "BannerSystem", dependencies: ["BannerCore", "CLinux"]),
    .target(name: "BannerClient", dependencies: ["BannerSystem"]),
    .target(name: "BannerStage", dependencies: ["BannerCore"]),
    .target(
      name: "BannerRender",
      dependencies: [
        "BannerStage", "BannerSystem", "CBlit", "CImage", "CFreeType", "CHarfBuzz", "CFriBidi", "CUnibreak",
        "CFontconfig", "CThai", "CQRencode",
      ]),
    .target(name: "BannerDisplay", dependencies: ["BannerRender", "CDrm", "CShim"]),
    .target(name: "KioskBanner", dependencies: ["BannerClient", "BannerDisplay"]),
    .target(name: "BannerTouch", dependencies: ["BannerSystem", "CInput", "CEvdev"]),
    .plugin(name: "WaylandTables", capability: .buildTool(), exclude: ["generate"]),
    .target(name: "BannerWayland", dependencies: ["BannerDisplay", "CWayland"], plugins: ["WaylandTables"]),
    .target(name: "BannerX11", dependencies: ["BannerDisplay", "CXcb"]),
    .target(name: "BannerDaemon", dependencies: ["KioskBanner", "BannerTouch", "BannerWayland", "BannerX11"]),
    .target(name: "BannerCourier", dependencies: ["BannerClient"]),
    .executableTarget(name: "kiosk-notify", dependencies: ["BannerDaemon", "BannerCourier", "CDBus"]),
    .target(name: "BannerBridge", dependencies: ["BannerCourier"]),
    .executableTarget(
      name: "kiosk-notify-bridge", dependencies: ["BannerBridge", "CMosquitto", "CMicrohttpd", "CCurl"]),
    .target(name: "FuzzTargets", dependencies: ["BannerDaemon", "BannerBridge"], path: "Tests/Fuzz/Targets"),
    .testTarget(
      name: "KioskBannerTests", dependencies: ["BannerDaemon", "FuzzTargets"], exclude: ["Goldens", "Samples"]),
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

// SwiftPM rebuilds a target only when one that it names has changed. Ours pass their imports on, so each must also name
// all that its arrows lead to, or it would keep the old layout of a type from further down.
var reached: [String: Set<String>] = [:]
for target in package.targets where target.type != .system && target.type != .plugin {
  let named = target.dependencies.compactMap { if case .byNameItem(let name, _) = $0 { name } else { nil } }
  let further = Set(named.flatMap { reached[$0] ?? [] }).subtracting(named)
  target.dependencies += further.sorted().map { .target(name: $0) }
  reached[target.name] = further.union(named.filter { !$0.hasPrefix("C") })
}

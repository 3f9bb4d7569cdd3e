import BannerBridge
import Glibc

let usage: String = """
  Usage: kiosk-notify-bridge [--config FILE] [--dir DIR]

  Takes banners from MQTT and HTTP to the kiosk-notify daemon. It prints ready once it is serving.

    --config FILE  The config; else \(BridgeConfig.usualPath).
    --dir DIR      The daemon's runtime directory; else $KIOSK_NOTIFY_DIR, else \(RuntimePath.usual).
    --help, --version

  What the daemon has yet to take is kept in $STATE_DIRECTORY, or with none, in memory.
  """

func end(with status: Int32, saying text: String) -> Never {
  let lines = status == 0 ? [text] : text.split(separator: "\n").map { "kiosk-notify-bridge: " + String($0).printable }
  try? writeAll(Array((lines.joined(separator: "\n") + "\n").utf8), to: status == 0 ? 1 : 2, name: "output")
  exit(status)
}

var options: [String: String] = [:]
var words: ArraySlice<String> = CommandLine.arguments.dropFirst()
while let word = words.popFirst() {
  let parts = word.parted(at: "=")
  switch parts?.head ?? word {
  case "--help", "-h": end(with: 0, saying: usage)
  case "--version": end(with: 0, saying: "kiosk-notify-bridge \(Release.version)")
  case "--config", "--dir":
    guard let value = parts?.tail ?? words.popFirst() else { end(with: 2, saying: "\(word) needs a value") }
    options[parts?.head ?? word] = value
  default: end(with: 2, saying: "unknown option \(word.quoted); see `kiosk-notify-bridge --help`")
  }
}
do {
  let path = options["--config"] ?? BridgeConfig.usualPath
  let config = try BridgeConfig(path: path)
  guard config.mqtt != nil || config.http != nil else {
    throw Problem("\(path) has neither [mqtt] nor [http], so there is nothing to serve")
  }
  try Bridge(config, directory: options["--dir"]).run()
} catch {
  end(with: 1, saying: "\(error)")
}

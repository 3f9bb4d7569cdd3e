// Shows banners through a running daemon.
import Glibc
import KioskBanner

do {
  try BannerCenter.shared.show("Order 42 is ready")

  let banners = BannerCenter(defaults: .init(style: .warning, timeout: .after(.seconds(2))))
  var update = Banner(title: "Updating")
  update.progress = 0
  let handle = try banners.show(update)
  for percent in [50.0, 100] {
    try await Task.sleep(for: .milliseconds(300))
    update.progress = percent
    try handle.update(update)
  }

  var question = Banner(title: "Update ready")
  question.actions = [Action(key: "yes", label: "Restart"), Action(key: "no", label: "Later")]
  try handle.update(question)
  print(try await handle.outcome == .pressed("yes") ? "restarting" : "not now")
} catch {
  print(error)
  exit(1)
}

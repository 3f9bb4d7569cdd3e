import Foundation
import PackagePlugin

/// Makes Swift tables of the Wayland protocols whose descriptions the system's packages have.
@main
struct WaylandTables: BuildToolPlugin {
  func createBuildCommands(context: PluginContext, target: Target) -> [Command] {
    let script = context.package.directoryURL.appending(path: "Plugins/WaylandTables/generate")
    let output = context.pluginWorkDirectoryURL.appending(path: "SystemInterfaces.swift")
    return [
      .buildCommand(
        displayName: "Reading the Wayland protocols", executable: URL(filePath: "/bin/sh"),
        arguments: [script.path, output.path], inputFiles: [script], outputFiles: [output])
    ]
  }
}

// Runs inside OpenCode.
export default function archiveBoxAgent() {
  return {
    // Keeps the server's password out of a transcript in which the model runs `env`.
    'shell.env': (_: unknown, output: { env: Record<string, string> }) => {
      output.env.OPENCODE_SERVER_PASSWORD = ''
    },
  }
}

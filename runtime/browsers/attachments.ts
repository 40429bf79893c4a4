// The supervisor's half of `abx-agent browser`. A relay has to outlive the command, as Harness's daemon does.
import { once } from 'node:events'
import { mkdir, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { Attachment } from '../../lib/browser-protocol.ts'
import { messageOf } from '../../lib/log.ts'
import { stateFolder } from '../../lib/state-folder.ts'
import { askBridge } from '../commands/ask.ts'
import type { BridgeAddress } from '../commands/bridge-connection.ts'
import type { Relays } from './relays.ts'
import { stagehandVariables } from './stagehand.ts'
import { attachmentVariables } from './variables.ts'

export interface Attached {
  variables: Record<string, string>
  crashedTabs: string[]
}

/** Takes the bridge's attach route, and answers with the variables for a client. */
export async function serveAttachments(socketPath: string, { dataDir }: BridgeAddress, relays: Relays): Promise<void> {
  async function attach(path: string): Promise<Attached> {
    const attachment = JSON.parse(await askBridge('POST', path)) as Attachment
    await relays.open(attachment.browser)
    const { screenshots, scripts } = stateFolder(dataDir)
    for (const folder of [screenshots, scripts]) await mkdir(folder, { recursive: true })
    return {
      variables: { ...attachmentVariables(attachment), ...(await stagehandVariables(dataDir)) },
      crashedTabs: attachment.browser.tabs.filter(({ available }) => !available).map(({ target_id }) => target_id),
    }
  }

  const server = createServer(({ url = '' }, response) => {
    attach(url).then(
      (attached) => response.end(JSON.stringify(attached)),
      (error: unknown) => response.writeHead(409).end(JSON.stringify({ error: messageOf(error) })),
    )
  })
  await rm(socketPath, { force: true })
  await once(server.listen(socketPath), 'listening')
}

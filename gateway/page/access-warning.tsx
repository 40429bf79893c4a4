import { useLayoutEffect, useRef } from 'preact/hooks'
import { recall, remember } from './storage.ts'

/** The stock plugin's key, so that someone who has seen its warning is not warned again. */
const DISMISSED_KEY = 'archivebox.opencode.agentWelcomeDismissed.v1'

export function AccessWarning() {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    if (recall(DISMISSED_KEY) !== '1') dialog.current?.showModal()
  }, [])
  const dismissed = () => {
    remember(DISMISSED_KEY, '1')
    document.querySelector('iframe')?.focus()
  }
  return (
    <dialog ref={dialog} aria-labelledby="warning-title" onClose={dismissed}>
      <h1 id="warning-title">This agent has full access to your collection</h1>
      <ul>
        <li>
          <strong>It can change or delete anything.</strong> It has a shell in the collection's folder, and there is no
          undo.
        </li>
        <li>
          <strong>What it reads goes to your model provider.</strong> That includes private captures.
        </li>
        <li>
          <strong>Archived pages can try to give it orders.</strong> Watch what it does with pages that you do not
          trust.
        </li>
        <li>
          <strong>All superusers share it.</strong> They see the same sessions and provider keys.
        </li>
      </ul>
      <form method="dialog">
        <a href="/admin/">Back to ArchiveBox</a>
        <button class="primary" autofocus>
          I understand
        </button>
      </form>
    </dialog>
  )
}

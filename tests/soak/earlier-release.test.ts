import { describe, test } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { testAccessModes } from '../cluster/access-modes.ts'
import { annex } from '../cluster/bed.ts'
import { expectShownCommandsToWork } from '../cluster/shown-commands.ts'

describe('access is as with the stock plugin', () => testAccessModes(RELEASES.earlier))

test('every command that the instructions show works', () => expectShownCommandsToWork(annex))

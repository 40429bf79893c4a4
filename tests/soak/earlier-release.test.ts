import { describe, test } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { testAccessModes } from '../cluster/access-modes.ts'
import { annex } from '../cluster/bed.ts'
import { expectShownCommandsToWork } from '../cluster/shown-commands.ts'

describe('access, before and after an upgrade', () => testAccessModes(RELEASES.earlier, RELEASES.current))

test('every command that the instructions show works', () => expectShownCommandsToWork(annex))

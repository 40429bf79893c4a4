import { RELEASES } from '../../testbed/archivebox.ts'
import { testAccessModes } from './access-modes.ts'

testAccessModes(RELEASES.current)

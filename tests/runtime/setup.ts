import { execa } from 'execa'

// The tests run the very bundle and binary that go into the runtime image.
export default async function setup() {
  await execa('node', ['build/build.ts', 'runtime'])
}

import { defineConfig } from 'vitest/config'

const slow = { fileParallelism: false, testTimeout: 180_000, hookTimeout: 300_000 }
const patient = { poll: { timeout: 30_000, interval: 100 } }

/** Each tier, and the one whose set-up it uses. */
const SET_UPS = {
  runtime: 'runtime',
  controller: 'controller',
  cluster: 'cluster',
  scale: 'controller',
  soak: 'cluster',
}

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{bridge,build,controller,crds,gateway,lib,runtime}/**/*.test.ts'],
          testTimeout: 30_000,
          expect: patient,
        },
      },
      ...Object.entries(SET_UPS).map(([name, setUp]) => ({
        test: {
          name,
          include: [`tests/${name}/*.test.ts`],
          globalSetup: `tests/${setUp}/setup.ts`,
          expect: patient,
          ...slow,
        },
      })),
    ],
  },
})

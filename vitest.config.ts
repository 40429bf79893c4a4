import { defineConfig } from 'vitest/config'

const slow = { fileParallelism: false, testTimeout: 180_000, hookTimeout: 300_000 }
const patient = { poll: { timeout: 30_000, interval: 100 } }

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
      ...['runtime', 'controller', 'cluster'].map((name) => ({
        test: {
          name,
          include: [`tests/${name}/*.test.ts`],
          globalSetup: `tests/${name}/setup.ts`,
          expect: patient,
          // Pods and browsers share two cores there. A test that needed its second try is marked in the report.
          retry: name === 'cluster' ? 1 : 0,
          ...slow,
        },
      })),
    ],
  },
})

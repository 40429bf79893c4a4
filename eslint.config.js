import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import typescript from 'typescript-eslint'

const programs = ['bridge', 'controller', 'gateway', 'runtime']
const tests = ['**/*.test.ts', 'tests/**', 'bench/**']

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      // The Kubernetes client declares plain JSON as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-misused-spread': 'off',
    },
  },
  { files: tests, extends: [typescript.configs.recommended] },
  [...programs, 'crds', 'lib'].map((folder) => ({
    files: [`${folder}/**`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(\\.\\./)+(${programs.filter((program) => program !== folder).join('|')})/`,
              message: 'Programs share code through crds/ and lib/ only.',
            },
          ],
        },
      ],
    },
  })),
)

import { dirname, join } from 'node:path'
import { execa } from 'execa'

/** kubectl and helm, tied to one kubeconfig. Their caches go beside it, and not into the user's home. */
export class Kubectl {
  readonly #env: Record<string, string>

  constructor(kubeconfig: string) {
    const home = join(dirname(kubeconfig), 'home')
    // HELM_KUBECONTEXT and its kin would outrank the kubeconfig, so nothing else is inherited.
    this.#env = { KUBECONFIG: kubeconfig, HOME: home, PATH: process.env.PATH ?? '' }
  }

  async run(args: string[], input?: string): Promise<string> {
    return (await execa('kubectl', args, { env: this.#env, extendEnv: false, input, timeout: 600_000 })).stdout
  }

  async helm(args: string[], input?: string): Promise<string> {
    return (await execa('helm', args, { env: this.#env, extendEnv: false, input })).stdout
  }

  apply(namespace: string, ...items: object[]): Promise<string> {
    return this.run(
      ['apply', '--namespace', namespace, '--filename', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    )
  }

  createNamespace(name: string, podSecurity = 'restricted'): Promise<string> {
    const labels = { 'pod-security.kubernetes.io/enforce': podSecurity }
    return this.apply(name, { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } })
  }

  async read(namespace: string, ...what: string[]): Promise<unknown> {
    return JSON.parse(await this.run(['get', '--namespace', namespace, '--output=json', ...what]))
  }

  wait(namespace: string, object: string, until: string): Promise<string> {
    return this.run(['wait', '--namespace', namespace, object, `--for=${until}`, '--timeout=150s'])
  }

  rolledOut(namespace: string, workload: string): Promise<string> {
    return this.run(['rollout', 'status', '--namespace', namespace, workload, '--timeout=300s'])
  }
}

/** Makes a workload reachable from this machine. */
export const nodePortService = (
  name: string,
  selector: object,
  targetPort: number | string,
  nodePort: number,
): object => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { type: 'NodePort', selector, ports: [{ port: 80, targetPort, nodePort }] },
})

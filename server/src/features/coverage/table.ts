import { coverageOfWorkload, type Coverage } from '../../analysis/coverage';
import { gridOf, type Cell, type Row } from '../../analysis/grid';
import type { Simulation } from '../../analysis/simulate';
import type { Cluster } from '../../model/cluster';
import { describeResource, qualifiedName } from '../../model/resource';
import { display } from '../../model/unknown';
import { describeCovered } from './summary';
import type { CellView, PlaceOf, RowView, WorkloadView } from './views';

/** One workload's grid. With `coverage`, each row also says whether that exception covers it. */
export function tableOf(
  cluster: Cluster,
  simulation: Simulation,
  placeOf: PlaceOf,
  coverage?: Coverage,
): WorkloadView {
  const { workload, verdict } = simulation;
  const { columns, rows } = gridOf(simulation, coverageOfWorkload(cluster, workload));

  function rowView({ container, cells }: Row): RowView {
    const part = coverage?.containers.find((each) => each.container === container);
    return {
      label: container?.name ?? (workload.pod ? 'Pod level' : workload.kind),
      place: placeOf(container?.node.at('name') ?? workload.pod?.at('spec') ?? workload.node),
      image: container?.image === undefined ? undefined : display(container.image),
      coverage: part && { label: describeCovered(part), why: part.reason },
      cells: cells.map(cellView),
    };
  }

  function cellView({ state, reason, source, exceptions }: Cell): CellView {
    const links = [
      ...(source ? [{ label: 'Go to the source', place: placeOf(source) }] : []),
      ...exceptions.map((exception) => ({ label: qualifiedName(exception), place: placeOf(exception.node) })),
    ];
    return { state, why: reason, links: links.filter(({ place }) => place !== undefined) };
  }

  return {
    label: describeResource(workload),
    place: placeOf(workload.node),
    verdict,
    columns,
    rows: rows.map(rowView),
  };
}

export interface ReporterRow {
  list: string;
  /** In lower case. */
  address: string;
  actor: string;
  created: number;
}

export interface ReportTables {
  /** Finds the reports and shortlogs that name a mail's `report_key`. Their facts have the details. */
  report_keys: { key: number; message: number };
  reporters: ReporterRow;
}
